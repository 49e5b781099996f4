-- The shop's own database. The application stamps each row that it writes, and flags a row
-- instead of deleting it. Products have neither, so only a snapshot shows what happened to them.
CREATE SCHEMA shop;

CREATE TABLE shop.customer (
    id integer PRIMARY KEY,
    name text NOT NULL,
    city text NOT NULL,
    updated_at timestamp NOT NULL
);

CREATE TABLE shop.product (
    sku varchar(8) PRIMARY KEY,
    name text NOT NULL,
    price numeric(8, 2) NOT NULL
);

CREATE TABLE shop.sale (
    id integer PRIMARY KEY,
    customer_id integer,
    sku varchar(8) NOT NULL,
    amount numeric(10, 2) NOT NULL,
    sold_at timestamp NOT NULL,
    cancelled boolean NOT NULL DEFAULT false,
    updated_at timestamp NOT NULL
);
CREATE INDEX ON shop.sale (updated_at);
