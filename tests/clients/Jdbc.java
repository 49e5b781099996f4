import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import java.math.BigDecimal;
import java.sql.*;
import java.util.ArrayList;
import java.util.List;

/** Microsoft's JDBC driver against tarn. Run by test_programs.py, with assertions on. */
public class Jdbc {
    static Connection connect(String options) throws SQLException {
        String url = "jdbc:sqlserver://127.0.0.1:" + System.getenv("PORT");
        return DriverManager.getConnection(url + ";trustServerCertificate=true;" + options,
                System.getenv("LOGIN"), System.getenv("SQLCMDPASSWORD"));
    }

    static void expect(ResultSet rows, String columns, String... expected) throws SQLException {
        List<String> found = new ArrayList<>();
        while (rows.next()) {
            List<String> values = new ArrayList<>();
            for (String column : columns.split(" ")) values.add(rows.getString(column));
            found.add(String.join("|", values));
        }
        assert found.equals(List.of(expected)) : found;
    }

    static ResultSet query(Connection db, String text) throws SQLException {
        return db.createStatement().executeQuery(text);
    }

    static void preparedStatements(Connection db) throws SQLException {
        db.createStatement().execute("CREATE TABLE items (k int NOT NULL, s varchar(7), d money)");
        try (PreparedStatement insert = db.prepareStatement("INSERT items VALUES (?, ?, ?)")) {
            for (int k = 1; k <= 3; k++) {
                insert.setInt(1, k);
                insert.setString(2, "\u65e5" + k);
                insert.setBigDecimal(3, k == 2 ? null : new BigDecimal("1.25"));
                insert.addBatch();
            }
            assert java.util.Arrays.equals(insert.executeBatch(), new int[] {1, 1, 1});
        }
        // The driver prepares on the second run, and executes by handle on the third.
        try (PreparedStatement find = db.prepareStatement("SELECT s FROM items WHERE k = ?")) {
            assert find.getMetaData().getColumnTypeName(1).equals("varchar");
            assert find.getParameterMetaData().getParameterType(1) == Types.INTEGER;
            for (int k = 1; k <= 3; k++) {
                find.setInt(1, k);
                expect(find.executeQuery(), "s", "\u65e5" + k);
            }
        }
    }

    static void declaredTypes(Connection db) throws SQLException {
        ResultSetMetaData columns = query(db, "SELECT * FROM items WHERE 1 = 0").getMetaData();
        assert columns.isNullable(1) == ResultSetMetaData.columnNoNulls;
        assert columns.getColumnTypeName(2).equals("varchar") && columns.getPrecision(2) == 7;
        assert columns.getColumnTypeName(3).equals("money") && columns.getScale(3) == 4;
    }

    static void procedures(Connection db) throws SQLException {
        db.createStatement().execute("CREATE PROCEDURE greet @who nvarchar(9), @out nvarchar(20) "
                + "OUTPUT AS SELECT @who AS who; SET @out = 'hi ' + @who; PRINT 'said'; RETURN 4");
        CallableStatement call = db.prepareCall("{? = call greet(?, ?)}");
        call.registerOutParameter(1, Types.INTEGER);
        call.setString(2, "you");
        call.registerOutParameter(3, Types.NVARCHAR);
        expect(call.executeQuery(), "who", "you");
        assert call.getInt(1) == 4 && call.getString(3).equals("hi you");
    }

    static void transactions(Connection db) throws SQLException {
        db.setAutoCommit(false);
        assert db.createStatement().executeUpdate("DELETE items WHERE k > 1") == 2;
        db.rollback();
        assert db.createStatement().executeUpdate("DELETE items WHERE k = 1") == 1;
        db.commit();
        db.setAutoCommit(true);
        expect(query(db, "SELECT k FROM items ORDER BY k"), "k", "2", "3");
    }

    static void generatedKeys(Connection db) throws SQLException {
        db.createStatement().execute("CREATE TABLE keyed (id int IDENTITY(5, 2), n int)");
        db.setAutoCommit(false);
        PreparedStatement insert =
                db.prepareStatement("INSERT INTO keyed VALUES (?)", Statement.RETURN_GENERATED_KEYS);
        for (String key : List.of("5", "7", "9")) {
            insert.setInt(1, 0);
            assert insert.executeUpdate() == 1;
            expect(insert.getGeneratedKeys(), "GENERATED_KEYS", key);
        }
        db.setAutoCommit(true);
        expect(query(db, "SELECT id FROM keyed ORDER BY id"), "id", "5", "7", "9");
    }

    static void failures(Connection db) throws SQLException {
        try {
            db.createStatement().execute("INSERT items (k) VALUES (NULL)");
            assert false;
        } catch (SQLException error) {
            assert error.getErrorCode() == 515 : error;
        }
        try (Statement endless = db.createStatement()) {
            endless.setQueryTimeout(1);
            endless.execute("DECLARE @n bigint = 0; WHILE @n >= 0 SET @n += 1");
            assert false;
        } catch (SQLTimeoutException expected) {
            assert db.isValid(5);
        }
    }

    static void metadata(Connection db) throws SQLException {
        DatabaseMetaData about = db.getMetaData();
        assert about.getUserName().equals(System.getenv("LOGIN")) : about.getUserName();
        assert about.getCatalogs().next() && about.getSchemas().next();
        assert about.getTypeInfo().next() && !about.getPrimaryKeys(null, "dbo", "items").next();
        expect(about.getTables(null, "dbo", "items", null), "TABLE_NAME TABLE_TYPE", "items|TABLE");
        expect(about.getColumns(null, "dbo", "items", "%"), "COLUMN_NAME TYPE_NAME IS_NULLABLE",
                "k|int|NO", "s|varchar|YES", "d|money|YES");
    }

    static void copyEveryType(Connection from, Connection to) throws SQLException {
        try (SQLServerBulkCopy copy = new SQLServerBulkCopy(to)) {
            copy.setDestinationTableName("jdbc_bulk");
            copy.writeToServer(query(from, "SELECT * FROM every_type"));
        }
        ResultSet rows = query(from, "SELECT * FROM every_type");
        ResultSetMetaData columns = rows.getMetaData();
        PreparedStatement insert = to.prepareStatement(
                "INSERT jdbc_bound VALUES (?" + ", ?".repeat(columns.getColumnCount() - 1) + ")");
        while (rows.next()) {
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                if (rows.getObject(i) == null) insert.setNull(i, columns.getColumnType(i));
                else insert.setObject(i, rows.getObject(i));
            }
            assert insert.executeUpdate() == 1;
        }
    }

    public static void main(String[] arguments) throws SQLException {
        try (Connection db = connect("encrypt=true"); Connection other = connect("encrypt=false")) {
            preparedStatements(db);
            declaredTypes(db);
            procedures(db);
            transactions(db);
            generatedKeys(db);
            failures(db);
            metadata(db);
            copyEveryType(db, other);
        }
    }
}
