<project xmlns="http://maven.apache.org/POM/4.0.0">
  <!-- Only names the driver that scripts/setup fetches. -->
  <modelVersion>4.0.0</modelVersion>
  <groupId>tarn</groupId>
  <artifactId>clients</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>com.microsoft.sqlserver</groupId>
      <artifactId>mssql-jdbc</artifactId>
      <version>13.2.1.jre11</version>
    </dependency>
  </dependencies>
</project>
