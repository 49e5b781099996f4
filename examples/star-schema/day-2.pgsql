-- Asha moves, one of yesterday's sales turns up late, and one names an unknown customer.
UPDATE shop.customer SET city = 'Bath', updated_at = '2026-03-03 12:00' WHERE id = 1;
INSERT INTO shop.sale VALUES
    (4, 1, 'CUP', 6, '2026-03-02 16:30', false, '2026-03-02 16:30'),
    (5, 1, 'TEA', 4, '2026-03-03 15:00', false, '2026-03-03 15:00'),
    (6, 3, 'POT', 50, '2026-03-03 16:00', false, '2026-03-03 16:00');
