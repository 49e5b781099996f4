# .NET's SqlClient, which PowerShell carries, against tarn. Run by test_programs.py.
using namespace System.Data
using namespace System.Data.SqlClient
$ErrorActionPreference = 'Stop'

function Expect($found, $expected) {
    if ("$found" -cne "$expected") { throw "found '$found', not '$expected'" }
}

function Command($text) { [SqlCommand]::new($text, $db) }

$db = [SqlConnection]::new("Server=127.0.0.1,$env:PORT;User ID=$env:LOGIN;" +
    "Password=$env:SQLCMDPASSWORD;Encrypt=true;TrustServerCertificate=true;MultipleActiveResultSets=true")
$db.Open()

Expect (Command 'CREATE TABLE from_dotnet (k int NOT NULL, b bit NOT NULL, m money NOT NULL);
    INSERT from_dotnet VALUES (1, 0, 2), (2, 1, 3.5)').ExecuteNonQuery() 2
$find = Command 'SELECT * FROM from_dotnet WHERE k > @k'
[void]$find.Parameters.AddWithValue('@k', 1)
$found = [DataTable]::new()
[void][SqlDataAdapter]::new($find).Fill($found)
Expect $found.Rows[0].ItemArray '2 True 3.5000'

$rows = [DataTable]::new()
$rows.Load((Command 'SELECT * FROM every_type').ExecuteReader())
$transaction = $db.BeginTransaction()
$copy = [SqlBulkCopy]::new($db, [SqlBulkCopyOptions]::Default, $transaction)
$copy.DestinationTableName = 'dbo.dotnet_bulk'
$copy.WriteToServer($rows)
$transaction.Commit()

Expect $db.GetSchema('Tables', @('master', 'dbo', 'from_dotnet')).Rows.Count 1

$endless = Command 'DECLARE @n bigint = 0; WHILE @n >= 0 SET @n += 1'
$endless.CommandTimeout = 1
Expect $(try { $endless.ExecuteNonQuery() } catch [SqlException] { $_.Exception.Number }) -2

# The pool resets the connection.
[void](Command 'CREATE TABLE #left (k int)').ExecuteNonQuery()
$db.Close()
$db.Open()
Expect (Command "SELECT COUNT(OBJECT_ID('tempdb..#left'))").ExecuteScalar() 0
