-- TPC-H's 22 questions, with the specification's validation parameters, in T-SQL.

-- 1. Pricing summary
SELECT l_returnflag, l_linestatus, SUM(l_quantity), SUM(l_extendedprice),
    SUM(l_extendedprice * (1 - l_discount)), SUM(l_extendedprice * (1 - l_discount) * (1 + l_tax)),
    AVG(l_quantity), AVG(l_extendedprice), AVG(l_discount), COUNT_BIG(*)
FROM lineitem WHERE l_shipdate <= '1998-09-02'
GROUP BY l_returnflag, l_linestatus ORDER BY 1, 2;

-- 2. Cheapest supplier
SELECT TOP 100 s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
FROM part, supplier, partsupp, nation, region
WHERE ps_partkey = p_partkey AND ps_suppkey = s_suppkey AND n_nationkey = s_nationkey
    AND r_regionkey = n_regionkey AND r_name = 'EUROPE' AND p_size = 15 AND p_type LIKE '%BRASS'
    AND ps_supplycost = (
        SELECT MIN(ps_supplycost) FROM partsupp, supplier, nation, region
        WHERE ps_partkey = p_partkey AND ps_suppkey = s_suppkey AND n_nationkey = s_nationkey
            AND r_regionkey = n_regionkey AND r_name = 'EUROPE')
ORDER BY 1 DESC, 3, 2, 4;

-- 3. Shipping priority
SELECT TOP 10 l_orderkey, SUM(l_extendedprice * (1 - l_discount)), o_orderdate, o_shippriority
FROM customer, orders, lineitem
WHERE o_custkey = c_custkey AND o_orderkey = l_orderkey AND c_mktsegment = 'BUILDING'
    AND o_orderdate < '1995-03-15' AND l_shipdate > '1995-03-15'
GROUP BY l_orderkey, o_orderdate, o_shippriority ORDER BY 2 DESC, 3;

-- 4. Late orders by priority
SELECT o_orderpriority, COUNT(*) FROM orders
WHERE o_orderdate >= '1993-07-01' AND o_orderdate < '1993-10-01'
    AND EXISTS (SELECT 1 FROM lineitem WHERE o_orderkey = l_orderkey AND l_receiptdate > l_commitdate)
GROUP BY o_orderpriority ORDER BY 1;

-- 5. Local suppliers
SELECT n_name, SUM(l_extendedprice * (1 - l_discount))
FROM customer, orders, lineitem, supplier, nation, region
WHERE o_custkey = c_custkey AND o_orderkey = l_orderkey AND s_suppkey = l_suppkey
    AND s_nationkey = c_nationkey AND n_nationkey = s_nationkey AND r_regionkey = n_regionkey
    AND r_name = 'ASIA' AND o_orderdate >= '1994-01-01' AND o_orderdate < '1995-01-01'
GROUP BY n_name ORDER BY 2 DESC;

-- 6. Revenue without discounts
SELECT SUM(l_discount * l_extendedprice) FROM lineitem
WHERE l_quantity < 24 AND l_discount BETWEEN 0.05 AND 0.07
    AND l_shipdate >= '1994-01-01' AND l_shipdate < '1995-01-01';

-- 7. Trade between two nations
SELECT seller, buyer, shipped, SUM(amount) FROM (
    SELECT s.n_name AS seller, c.n_name AS buyer, YEAR(l_shipdate) AS shipped,
        l_extendedprice * (1 - l_discount) AS amount
    FROM supplier, lineitem, orders, customer, nation s, nation c
    WHERE l_suppkey = s_suppkey AND l_orderkey = o_orderkey AND o_custkey = c_custkey
        AND s.n_nationkey = s_nationkey AND c.n_nationkey = c_nationkey
        AND (s.n_name = 'FRANCE' AND c.n_name = 'GERMANY' OR s.n_name = 'GERMANY' AND c.n_name = 'FRANCE')
        AND l_shipdate BETWEEN '1995-01-01' AND '1996-12-31') AS trade
GROUP BY seller, buyer, shipped ORDER BY 1, 2, 3;

-- 8. Market share
SELECT ordered, SUM(CASE WHEN seller = 'BRAZIL' THEN amount ELSE 0 END) / SUM(amount) FROM (
    SELECT YEAR(o_orderdate) AS ordered, l_extendedprice * (1 - l_discount) AS amount, s.n_name AS seller
    FROM part, supplier, lineitem, orders, customer, nation c, nation s, region
    WHERE l_partkey = p_partkey AND l_suppkey = s_suppkey AND o_orderkey = l_orderkey
        AND c_custkey = o_custkey AND c.n_nationkey = c_nationkey AND r_regionkey = c.n_regionkey
        AND s.n_nationkey = s_nationkey AND r_name = 'AMERICA' AND p_type = 'ECONOMY ANODIZED STEEL'
        AND o_orderdate BETWEEN '1995-01-01' AND '1996-12-31') AS sales
GROUP BY ordered ORDER BY 1;

-- 9. Profit on a line of parts
SELECT n_name, YEAR(o_orderdate), SUM(l_extendedprice * (1 - l_discount) - l_quantity * ps_supplycost)
FROM part, supplier, lineitem, partsupp, orders, nation
WHERE l_suppkey = s_suppkey AND l_suppkey = ps_suppkey AND l_partkey = ps_partkey
    AND l_partkey = p_partkey AND l_orderkey = o_orderkey AND n_nationkey = s_nationkey
    AND p_name LIKE '%green%'
GROUP BY n_name, YEAR(o_orderdate) ORDER BY 1, 2 DESC;

-- 10. Returned items
SELECT TOP 20 c_custkey, c_name, SUM(l_extendedprice * (1 - l_discount)), c_acctbal, n_name, c_address,
    c_phone, c_comment
FROM customer, orders, lineitem, nation
WHERE o_custkey = c_custkey AND o_orderkey = l_orderkey AND n_nationkey = c_nationkey
    AND l_returnflag = 'R' AND o_orderdate >= '1993-10-01' AND o_orderdate < '1994-01-01'
GROUP BY c_custkey, c_name, c_acctbal, c_phone, n_name, c_address, c_comment ORDER BY 3 DESC;

-- 11. Important stock
SELECT ps_partkey, SUM(ps_availqty * ps_supplycost) FROM partsupp, supplier, nation
WHERE s_suppkey = ps_suppkey AND n_nationkey = s_nationkey AND n_name = 'GERMANY'
GROUP BY ps_partkey
HAVING SUM(ps_availqty * ps_supplycost) > (
    SELECT 0.0001 * SUM(ps_availqty * ps_supplycost) FROM partsupp, supplier, nation
    WHERE s_suppkey = ps_suppkey AND n_nationkey = s_nationkey AND n_name = 'GERMANY')
ORDER BY 2 DESC, 1;

-- 12. Shipping modes
SELECT l_shipmode, SUM(CASE WHEN o_orderpriority IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END),
    SUM(CASE WHEN o_orderpriority NOT IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END)
FROM orders, lineitem
WHERE l_orderkey = o_orderkey AND l_shipmode IN ('MAIL', 'SHIP') AND l_shipdate < l_commitdate
    AND l_commitdate < l_receiptdate AND l_receiptdate >= '1994-01-01' AND l_receiptdate < '1995-01-01'
GROUP BY l_shipmode ORDER BY 1;

-- 13. Customers by their number of orders
SELECT placed, COUNT(*) FROM (
    SELECT c_custkey, COUNT(o_orderkey)
    FROM customer LEFT JOIN orders ON o_custkey = c_custkey AND o_comment NOT LIKE '%special%requests%'
    GROUP BY c_custkey) AS counts (buyer, placed)
GROUP BY placed ORDER BY 2 DESC, 1 DESC;

-- 14. Promotions
SELECT 100.00 * SUM(CASE WHEN p_type LIKE 'PROMO%' THEN l_extendedprice * (1 - l_discount) ELSE 0 END)
    / SUM(l_extendedprice * (1 - l_discount))
FROM lineitem, part
WHERE p_partkey = l_partkey AND l_shipdate >= '1995-09-01' AND l_shipdate < '1995-10-01';

-- 15. Top supplier
WITH sold (seller, amount) AS (
    SELECT l_suppkey, SUM(l_extendedprice * (1 - l_discount)) FROM lineitem
    WHERE l_shipdate >= '1996-01-01' AND l_shipdate < '1996-04-01' GROUP BY l_suppkey)
SELECT s_suppkey, s_name, s_address, s_phone, amount FROM supplier, sold
WHERE seller = s_suppkey AND amount = (SELECT MAX(amount) FROM sold) ORDER BY 1;

-- 16. Suppliers for each kind of part
SELECT p_brand, p_type, p_size, COUNT(DISTINCT ps_suppkey) FROM partsupp, part
WHERE ps_partkey = p_partkey AND p_size IN (3, 9, 14, 19, 23, 36, 45, 49) AND p_brand <> 'Brand#45'
    AND p_type NOT LIKE 'MEDIUM POLISHED%'
    AND ps_suppkey NOT IN (SELECT s_suppkey FROM supplier WHERE s_comment LIKE '%Customer%Complaints%')
GROUP BY p_brand, p_type, p_size ORDER BY 4 DESC, 1, 2, 3;

-- 17. Small orders
SELECT SUM(l_extendedprice) / 7.0 FROM lineitem, part
WHERE l_partkey = p_partkey AND p_container = 'MED BOX' AND p_brand = 'Brand#23'
    AND l_quantity < (SELECT 0.2 * AVG(l_quantity) FROM lineitem WHERE p_partkey = l_partkey);

-- 18. Large orders
SELECT TOP 100 c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, SUM(l_quantity)
FROM customer, orders, lineitem
WHERE o_custkey = c_custkey AND l_orderkey = o_orderkey
    AND o_orderkey IN (SELECT l_orderkey FROM lineitem GROUP BY l_orderkey HAVING SUM(l_quantity) > 300)
GROUP BY c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice ORDER BY 5 DESC, 4;

-- 19. Discounted revenue. Each alternative repeats the join, which the planner must see through.
SELECT SUM(l_extendedprice * (1 - l_discount)) FROM lineitem, part
WHERE l_partkey = p_partkey AND l_shipinstruct = 'DELIVER IN PERSON' AND l_shipmode IN ('AIR', 'AIR REG')
        AND p_brand = 'Brand#12' AND p_size BETWEEN 1 AND 5 AND l_quantity BETWEEN 1 AND 11
        AND p_container IN ('SM BOX', 'SM CASE', 'SM PACK', 'SM PKG')
    OR l_partkey = p_partkey AND l_shipinstruct = 'DELIVER IN PERSON' AND l_shipmode IN ('AIR', 'AIR REG')
        AND p_brand = 'Brand#23' AND p_size BETWEEN 1 AND 10 AND l_quantity BETWEEN 10 AND 20
        AND p_container IN ('MED BAG', 'MED BOX', 'MED PACK', 'MED PKG')
    OR l_partkey = p_partkey AND l_shipinstruct = 'DELIVER IN PERSON' AND l_shipmode IN ('AIR', 'AIR REG')
        AND p_brand = 'Brand#34' AND p_size BETWEEN 1 AND 15 AND l_quantity BETWEEN 20 AND 30
        AND p_container IN ('LG BOX', 'LG CASE', 'LG PACK', 'LG PKG');

-- 20. Surplus parts
SELECT s_name, s_address FROM supplier, nation
WHERE n_nationkey = s_nationkey AND n_name = 'CANADA' AND s_suppkey IN (
    SELECT ps_suppkey FROM partsupp
    WHERE ps_partkey IN (SELECT p_partkey FROM part WHERE p_name LIKE 'forest%') AND ps_availqty > (
        SELECT 0.5 * SUM(l_quantity) FROM lineitem
        WHERE ps_partkey = l_partkey AND ps_suppkey = l_suppkey
            AND l_shipdate >= '1994-01-01' AND l_shipdate < '1995-01-01'))
ORDER BY 1;

-- 21. Suppliers who alone kept an order waiting
SELECT TOP 100 s_name, COUNT(*) FROM supplier, lineitem late, orders, nation
WHERE late.l_suppkey = s_suppkey AND late.l_orderkey = o_orderkey AND n_nationkey = s_nationkey
    AND n_name = 'SAUDI ARABIA' AND o_orderstatus = 'F' AND late.l_receiptdate > late.l_commitdate
    AND EXISTS (SELECT 1 FROM lineitem WHERE l_orderkey = late.l_orderkey AND l_suppkey <> late.l_suppkey)
    AND NOT EXISTS (SELECT 1 FROM lineitem WHERE l_orderkey = late.l_orderkey
        AND l_suppkey <> late.l_suppkey AND l_receiptdate > l_commitdate)
GROUP BY s_name ORDER BY 2 DESC, 1;

-- 22. Rich customers with no orders
SELECT country, COUNT(*), SUM(c_acctbal) FROM (
    SELECT SUBSTRING(c_phone, 1, 2) AS country, c_acctbal FROM customer
    WHERE SUBSTRING(c_phone, 1, 2) IN ('13', '17', '18', '23', '29', '30', '31')
        AND c_acctbal > (SELECT AVG(c_acctbal) FROM customer
            WHERE c_acctbal > 0 AND SUBSTRING(c_phone, 1, 2) IN ('13', '17', '18', '23', '29', '30', '31'))
        AND NOT EXISTS (SELECT 1 FROM orders WHERE c_custkey = o_custkey)) AS idle
GROUP BY country ORDER BY 1;
