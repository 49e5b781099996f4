-- A lambda view: the loaded sales, overlaid with what the shop has written in the last day.
CREATE OR ALTER VIEW sale_now AS
WITH recent AS (SELECT * FROM src.sale WHERE updated_at >= DATEADD(day, -1, SYSDATETIME()))
SELECT id, sku, amount FROM recent WHERE cancelled = 0
UNION ALL
SELECT id, sku, amount FROM fact_sale WHERE id NOT IN (SELECT id FROM recent);
GO
SELECT p.name AS product, SUM(s.amount) AS revenue
FROM sale_now AS s JOIN dim_product AS p ON p.sku = s.sku
GROUP BY p.name ORDER BY p.name;
