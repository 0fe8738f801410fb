-- What psql shows of fixture.sql, which is the same on both servers.
\d
\d+
\dt+ shop.*
\di+ shop.*
\di
\dm+ *.*
\dv+
\ds+ *.*
\dtvmsiE "Odd Schema".*
\d public.*
\d+ public.*
\d shop.*
\d+ shop.*
\d+ "Odd Schema".*
\df shop.*
\df+ shop.*
\df add
\df+ (split|total|first_of|is_even|one|bump)
\df add int*
\dfp shop.*
\dft shop.*
\sf add(int, int, numeric)
\sf add(text, text)
\sf+ split
\sf is_even
\sf one
\sf shop.orders_of
\sf shop.spending
\sf shop.pack
\sv rolled
\sv+ shop.small_orders
\dT (mood|nothing|address|even|citext)
\dT+ (mood|nothing|address|even)
\dT "Odd Schema".*
\dD
\dD+ shop.*
\dn
\dn+
\dA b*tree
\dx
\dd
\dd shop.*
\dp shop.*
\z bulk
\ddp
\db pg_default
\dL
\dconfig (work_mem|DateStyle|search_path)
\dO pg_catalog."C"
\dAc btree int4
\dAf btree int8
\dAo btree bool_ops
SELECT id, name, email, code, feeling, joined, 1.5::numeric(3,1) AS n FROM shop.customers \gdesc
\copy (SELECT * FROM every_type ORDER BY id) TO stdout
\copy shop.parcels (size, status) TO stdout WITH CSV HEADER FORCE QUOTE status
\copy scratch (id) FROM stdin WITH DELIMITER ',' NULL AS 'none'
7
8
\.
TABLE scratch;

-- Nothing of these kinds exists.
\da shop.*
\dc
\dC shop.*
\des+
\det+
\deu+
\dew+
\dE
\dF shop.*
\dFd+ shop.*
\dFp shop.*
\dFt+ shop.*
\dl+
\do shop.*
\dP+
\dPi
\dPtn
\dRp
\dRs+
\dX
\dy+
