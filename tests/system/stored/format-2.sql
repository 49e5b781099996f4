CREATE DATABASE Bare;
GO
CREATE SCHEMA [my schema];
GO
CREATE TABLE [my schema].[a/b.c] ([the text] nvarchar(10) COLLATE Latin1_General_CS_AS NOT NULL);
INSERT INTO [my schema].[a/b.c] VALUES (N'x');

CREATE TABLE types (
    a bit, b tinyint, c smallint, d int, e bigint, f decimal(9, 2), g money, h real, i float,
    j date, k time(3), l datetime, m smalldatetime, n datetime2(6), o datetimeoffset(0), p char(3),
    q nvarchar(max), r varbinary(4), s uniqueidentifier) WITH (HEAP, DISTRIBUTION = REPLICATE);
INSERT INTO types VALUES (
    1, 200, -3, 4, 5, 6.25, 7.5, 1.5, 2.25, '2026-05-03', '08:30:00.125', '2026-05-03 08:30:00',
    '2026-05-03 08:30', '2026-05-03 08:30:00.000001', '2026-05-03 08:30:00 +02:00', 'ab', N'snow ☃',
    0x0102, '0F8FAD5B-D9CB-469F-A165-70867728950E');

CREATE TABLE sales (
    id int IDENTITY(10, 5) NOT NULL, shop varchar(10), day int, amount int CONSTRAINT one DEFAULT 1)
WITH (DISTRIBUTION = HASH(shop), CLUSTERED INDEX (day), PARTITION (day RANGE RIGHT FOR VALUES (10, 20)));
CREATE STATISTICS by_amount ON sales (amount);
CREATE INDEX by_shop ON sales (shop);
INSERT INTO sales (shop, day) VALUES ('a', 5), ('b', 15), ('c', 25);

CREATE TABLE masked (n int) WITH (DELETION_VECTORS = ON);
INSERT INTO masked VALUES (1), (2), (3), (4);
DELETE FROM masked WHERE n = 2;

CREATE TABLE tracked (id int NOT NULL PRIMARY KEY NONCLUSTERED NOT ENFORCED, n int);
ALTER TABLE tracked ENABLE CHANGE_TRACKING;
INSERT INTO tracked VALUES (1, 1), (2, 2);
UPDATE tracked SET n = 3 WHERE id = 2;

CREATE TABLE checkpointed (n int);
DECLARE @n int = 1;
WHILE @n <= 11 BEGIN INSERT INTO checkpointed VALUES (@n); SET @n += 1; END;

CREATE TABLE gone WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT 7 AS n;
DROP TABLE gone;
CREATE TABLE old_name WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT 8 AS n;
RENAME OBJECT old_name TO renamed;

CREATE DATABASE SCOPED CREDENTIAL login WITH IDENTITY = 'me', SECRET = 'not a real one';
CREATE EXTERNAL DATA SOURCE here WITH (LOCATION = 'adl://account.azuredatalakestore.net');
CREATE EXTERNAL FILE FORMAT csv WITH (
    FORMAT_TYPE = DELIMITEDTEXT, FORMAT_OPTIONS (FIELD_TERMINATOR = ',', STRING_DELIMITER = '"'));
CREATE EXTERNAL TABLE arrivals (id int, name varchar(10))
WITH (LOCATION = '/in', DATA_SOURCE = here, FILE_FORMAT = csv);
CREATE USER reader WITHOUT LOGIN;
GO
CREATE VIEW total AS SELECT 0 AS n;
GO
ALTER VIEW total AS SELECT SUM(day) AS n FROM sales;
GO
CREATE FUNCTION twice (@n int) RETURNS int AS BEGIN RETURN 2 * @n END;
GO
CREATE FUNCTION above (@n int) RETURNS TABLE AS RETURN SELECT n FROM masked WHERE n > @n;
GO
CREATE TABLE feed (id int, customer int, changed int);
INSERT INTO feed VALUES (1, 1, 1), (2, 3, 2);
GO
CREATE PROCEDURE nightly AS
BEGIN
    LOAD INTO people FROM NEW FILES (SELECT id, name FROM arrivals)
    KEY (id) SURROGATE KEY person SCD TYPE 4;
    LOAD INTO orders FROM CHANGES (SELECT id, customer, changed FROM feed)
    KEY (id) WATERMARK changed LOOKUP person FROM people USING (customer) ON MISSING PARK;
END;
GO
EXEC nightly;
