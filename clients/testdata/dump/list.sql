-- What lists Barge's own functions, types and settings, and so need only run.
\dS+
\d+ pg_catalog.*
\d+ information_schema.t*
\daS
\dA+
\dAc+
\dAf+
\dAo+
\dAp+
\db+
\dconfig+ *
\dcS+
\dC+
\ddS
\dDS+
\dfS+ pg_get_*
\dfaS
\dfwS
\dg+
\dLS+
\dnS+
\doS+
\do + int4 int4
\dOS+ en*
\drds
\drgS
\dTS+
\duS+
\dx+
\l+
\sf pg_catalog.pg_get_expr(pg_node_tree, oid)
