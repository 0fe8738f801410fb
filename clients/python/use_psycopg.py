"""Uses psycopg 3, and prints what it sees."""

import enum
import uuid
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from ipaddress import ip_interface, ip_network

import psycopg
from psycopg import sql
from psycopg.rows import dict_row
from psycopg.types import TypeInfo
from psycopg.types.composite import CompositeInfo, register_composite
from psycopg.types.enum import EnumInfo, register_enum
from psycopg.types.json import Json, Jsonb

VALUES = {
    "bool": True, "int2": -7, "int4": 2**31 - 1, "int8": -(2**63), "float4": 1.5, "float8": float("-inf"),
    "numeric": Decimal("-12345678901234567890.00120"), "text": "naïve\t'\\\n", "varchar": "", "bytea": b"\0\xff",
    "date": date(1999, 12, 31), "time": time(23, 59, 59, 999999), "timetz": time(1, 2, tzinfo=timezone(timedelta(hours=-3))),
    "timestamp": datetime(1900, 1, 2, 3, 4, 5, 6), "timestamptz": datetime(2025, 6, 1, tzinfo=timezone(timedelta(hours=2))),
    "interval": timedelta(days=-3, microseconds=5), "uuid": uuid.UUID(int=77), "json": Json({"b": 1, "a": [None]}),
    "jsonb": Jsonb({"b": 1.50, "a": "é"}), "inet": ip_interface("192.0.2.1/24"), "cidr": ip_network("2001:db8::/32"),
    "int4[]": [[1, None], [3, 4]], "text[]": ["a b", "NULL", None, '"'], "numeric[]": [Decimal("NaN")],
}


@contextmanager
def failing():
    try:
        yield
    except psycopg.Error as e:
        d = e.diag
        print(type(e).__name__, d.severity, d.sqlstate, d.message_primary, d.message_detail, d.message_hint, d.statement_position,
              d.schema_name, d.table_name, d.column_name, d.datatype_name, d.constraint_name, sep=" | ")
    else:
        raise AssertionError("nothing failed")


def types(conn):
    columns = sql.SQL(", ").join(sql.SQL("{} {}").format(sql.Identifier(t), sql.SQL(t)) for t in VALUES)
    conn.execute(sql.SQL("create table every (n serial, {})").format(columns))
    names = sql.SQL(", ").join(map(sql.Identifier, VALUES))
    for placeholder in "%s", "%t", "%b":
        marks = sql.SQL(", ".join([placeholder] * len(VALUES)))
        conn.execute(sql.SQL("insert into every ({}) values ({})").format(names, marks), list(VALUES.values()))
    for copy_format in "text", "binary":
        with conn.cursor().copy(sql.SQL("copy every ({}) from stdin (format {})").format(names, sql.SQL(copy_format))) as copy:
            copy.set_types(list(VALUES))
            copy.write_row(list(VALUES.values()))
            copy.write_row([None] * len(VALUES))
    for binary in False, True:
        cursor = conn.execute("select * from every order by n", binary=binary)
        print([(c.name, c.type_code, c.internal_size) for c in cursor.description], *cursor, sep="\n")
    with conn.cursor().copy(sql.SQL("copy (select {} from every order by n) to stdout (format binary)").format(names)) as copy:
        copy.set_types(list(VALUES))
        print(*copy.rows(), sep="\n")
    with conn.cursor().copy("copy (select n, text from every where n < %s order by n) to stdout (format csv, header)", [3]) as copy:
        print([bytes(line) for line in copy])


def user_types(conn):
    conn.execute("create type mood as enum ('sad', 'ok'); create type card as (rank int, moods mood[], note text)")
    Mood = enum.Enum("Mood", "sad ok")
    register_enum(EnumInfo.fetch(conn, "mood"), conn, Mood)
    card = CompositeInfo.fetch(conn, "card")
    register_composite(card, conn)
    print(card.field_names, TypeInfo.fetch(conn, "missing"), TypeInfo.fetch(conn, "character varying"))
    for binary in False, True:
        value = card.python_type(3, [Mood.ok, Mood.sad], 'a "b", c')
        print(conn.execute("select %s::card, %s > 'sad', row(1, 'x'::text)", [value, Mood.ok], binary=binary).fetchone())


def transactions(conn):
    conn.execute("create table account (id int generated always as identity primary key, name varchar(8) not null unique,"
                 " balance numeric(10, 2) default 0 check (balance >= 0))")
    cursor = conn.cursor(row_factory=dict_row)
    cursor.executemany("insert into account (name, balance) values (%s, %s) returning *", [(f"n{i}", i) for i in range(8)], returning=True)
    print([result.fetchone() for result in cursor.results()], [(c.display_size, c.precision, c.scale) for c in cursor.description])
    conn.isolation_level = psycopg.IsolationLevel.SERIALIZABLE
    with conn.transaction():
        conn.execute("update account set balance = balance + %s where id = any(%s)", [10, [1, 2]])
        for row in ("n1", 0), (None, 0), ("x", -1), ("much too long", 0):
            with failing(), conn.transaction():
                conn.execute("insert into account (name, balance) values (%s, %s)", row)
        print(conn.execute("show transaction_isolation").fetchone(), conn.info.transaction_status.name)
    conn.isolation_level = None
    with failing():
        conn.execute("select id, missing from account")
    # The sixth run prepares the statement.
    print([conn.execute("select balance from account where id = %s", [i]).fetchone() for i in range(1, 9)])
    print(conn.execute("select statement, parameter_types::text from pg_prepared_statements where statement like 'select bal%'").fetchall())


def pipeline(conn):
    with conn.pipeline():
        cursors = [conn.execute("update account set balance = %s where id <= %s returning id", [i, i]) for i in range(3)]
        print([sorted(c.fetchall()) for c in cursors])
    with failing(), conn.pipeline():
        conn.execute("insert into account (name) values ('undone')")
        conn.execute("select 1 / (id - 1) from account")
        conn.execute("insert into account (name) values ('skipped')")
    print(conn.execute("select name, balance from account order by id").fetchall())


def cursors(conn):
    for binary in False, True:
        with conn.transaction(), conn.cursor("big", scrollable=True, binary=binary) as cursor:
            cursor.execute("select i, i * %s from generate_series(1, 1000) i", [Decimal("0.5")])
            print(cursor.fetchone(), cursor.fetchmany(2))
            cursor.scroll(-2)
            print(sum(row[1] for row in cursor), cursor.rownumber)
    with conn.cursor("held", withhold=True) as cursor:
        print(cursor.execute("select name from account order by 1").fetchall())
    print(sum(i for i, in conn.cursor().stream("select generate_series(1, 5000)", size=100)))


def messages(conn):
    conn.add_notice_handler(lambda d: print(d.severity, d.sqlstate, d.message_primary, d.message_hint))
    conn.execute("drop table if exists missing; do $$ begin raise warning 'careful' using hint = 'very'; end $$")
    conn.execute("listen jobs")
    with psycopg.connect() as other:
        other.execute("select pg_notify('jobs', %s)", ["first"])
    print([(n.channel, n.payload) for n in conn.notifies(timeout=60, stop_after=1)])
    conn.execute("set timezone = 'Asia/Kolkata'")
    print(conn.info.timezone, conn.info.encoding, conn.info.server_version // 10000)


with psycopg.connect(autocommit=True, options="-c timezone=UTC") as connection:
    for part in types, user_types, transactions, pipeline, cursors, messages:
        print("==", part.__name__)
        part(connection)
