-- What format 3 adds. /sheet.csv has the lines "town,n", "Leeds,1" and ",". The script was followed by
-- `tarn vacuum --retain-hours 0`, and that by DROP TABLE gone.
CREATE TABLE keyed (g uniqueidentifier NOT NULL, n int) WITH (DISTRIBUTION = HASH(g));
INSERT INTO keyed VALUES ('ABCDEF01-0000-4000-8000-00000000000A', 1),
    ('0F8FAD5B-D9CB-469F-A165-70867728950E', 2);
UPDATE keyed SET n += 10;
CREATE TABLE gone AS SELECT 7 AS n;
CREATE EXTERNAL FILE FORMAT commas WITH (FORMAT_TYPE = DELIMITEDTEXT,
    FORMAT_OPTIONS (FIELD_TERMINATOR = ',', FIRST_ROW = 2));
CREATE EXTERNAL TABLE sheet WITH (LOCATION = '/sheet.csv', FILE_FORMAT = commas);
