-- The missing customer arrives, a sale is cancelled, and a product is withdrawn.
INSERT INTO shop.customer VALUES (3, 'Cleo', 'Hull', '2026-03-04 09:00');
UPDATE shop.sale SET cancelled = true, updated_at = '2026-03-04 10:00' WHERE id = 2;
DELETE FROM shop.product WHERE sku = 'CUP';
