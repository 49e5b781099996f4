-- Since the last load: a new sale, and a corrected one.
INSERT INTO shop.sale VALUES (7, 2, 'TEA', 16, '2026-03-05 09:00', false, '2026-03-05 09:00');
UPDATE shop.sale SET amount = 45, updated_at = '2026-03-05 09:30' WHERE id = 6;
