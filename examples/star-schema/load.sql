-- Run every night, and again after any failure.
LOAD INTO dim_customer FROM CHANGES (SELECT id, name, city, updated_at FROM src.customer)
KEY (id)
WATERMARK updated_at
SURROGATE KEY customer_key
SCD TYPE 2 (name TYPE 1)
ARCHIVE TO '/raw/customer';

LOAD INTO dim_product FROM SNAPSHOT (SELECT sku, name, price FROM src.product)
KEY (sku)
SURROGATE KEY product_key
ARCHIVE TO '/raw/product';

LOAD INTO fact_sale FROM CHANGES (SELECT * FROM src.sale)
KEY (id)
WATERMARK updated_at LOOKBACK 2 HOURS
DELETE WHEN cancelled = 1
ON DELETE REMOVE
LOOKUP customer_key FROM dim_customer USING (customer_id) AS OF sold_at ON MISSING INFER
LOOKUP product_key FROM dim_product USING (sku)
LOOKUP date_key FROM dim_date USING (sold_at)
ARCHIVE TO '/raw/sale';

PUBLISH dim_date TO shop AS 'mart.dim_date';
PUBLISH dim_customer TO shop AS 'mart.dim_customer';
PUBLISH dim_product TO shop AS 'mart.dim_product';
PUBLISH fact_sale TO shop AS 'mart.fact_sale';
