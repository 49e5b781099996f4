-- Two customers, three products, and a sale to a guest.
INSERT INTO shop.customer VALUES
    (1, 'Asha', 'Leeds', '2026-03-02 08:00'),
    (2, 'Bram', 'York', '2026-03-02 08:30');
INSERT INTO shop.product VALUES ('TEA', 'Green tea', 4), ('POT', 'Teapot', 25), ('CUP', 'Cup', 6);
INSERT INTO shop.sale VALUES
    (1, 1, 'TEA', 8, '2026-03-02 09:00', false, '2026-03-02 09:00'),
    (2, 2, 'POT', 25, '2026-03-02 11:00', false, '2026-03-02 11:00'),
    (3, NULL, 'CUP', 12, '2026-03-02 17:00', false, '2026-03-02 17:00');
