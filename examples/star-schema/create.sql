-- Run once. The shop's tables become external tables, with the columns that the server has.
CREATE DATABASE SCOPED CREDENTIAL shop_login WITH IDENTITY = 'shop', SECRET = '$(SHOP_PASSWORD)';
CREATE EXTERNAL DATA SOURCE shop WITH (LOCATION = '$(SHOP_URL)', CREDENTIAL = shop_login);
GO
CREATE SCHEMA src;
GO
CREATE EXTERNAL TABLE src.customer WITH (DATA_SOURCE = shop, LOCATION = 'shop.customer');
CREATE EXTERNAL TABLE src.product WITH (DATA_SOURCE = shop, LOCATION = 'shop.product');
CREATE EXTERNAL TABLE src.sale WITH (DATA_SOURCE = shop, LOCATION = 'shop.sale');

LOAD INTO dim_date FROM DATES ('2026-01-01', '2026-12-31');
