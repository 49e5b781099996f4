<!-- Builds nothing: scripts/setup copies Delta's jars from these dependencies, for Spark. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>tarn</groupId>
  <artifactId>interop</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>io.delta</groupId>
      <artifactId>delta-spark_4.2_2.13</artifactId>
      <version>4.4.1</version>
    </dependency>
  </dependencies>
</project>
