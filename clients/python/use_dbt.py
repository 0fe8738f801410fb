"""Builds a dbt project twice, with changed sources in between, and prints all that it made.

Usage: use_dbt.py PROJECT READER, where READER is the role that is granted the models.
"""

import gc
import json
import os
import sys
from pathlib import Path

os.environ["DO_NOT_TRACK"] = "1"
# Importing dbt takes much longer with the collector running.
gc.disable()

import psycopg2
from dbt.cli.main import dbtRunner

project, reader = sys.argv[1:]
os.chdir(project)
conn = psycopg2.connect("")
conn.autocommit = True
cursor = conn.cursor()


def dbt(*command):
    options = ["--no-send-anonymous-usage-stats", "--no-version-check", "--log-level=error", "--log-level-file=none"]
    outcome = dbtRunner().invoke([*command, *options, "--threads=4", "--vars", json.dumps({"reader": reader})])
    if not outcome.success:
        sys.exit(f"dbt {command[0]} failed: {outcome.exception}")
    return outcome.result


def show(query):
    print(query)
    cursor.execute(query)
    for row in cursor:
        print(" ", *row)


for day in "day1", "day2":
    cursor.execute(Path(f"source/{day}.sql").read_text())
    for result in sorted(dbt("build"), key=lambda r: r.node.unique_id):
        print(day, result.node.unique_id, result.status, result.message)
    for model in "products", "priced_orders", "orders", "daily_sales", "customers", "best_customers", "product_sales":
        show(f"select m::text from analytics.{model} m order by 1")
    # A deleted row's history ends at the time of the run.
    show("select id, name, country, dbt_scd_id, dbt_valid_from, least(dbt_valid_to, '2025-03-01'), dbt_valid_to is null"
         " from analytics.customer_history order by id, dbt_valid_from")
    show("select relname, relkind, relacl, obj_description(oid, 'pg_class') from pg_class"
         " where relnamespace = 'analytics'::regnamespace and relkind <> 'i' order by 1")
    # dbt names an index by a hash of the time.
    show("select tablename, indexdef like '%UNIQUE%', substring(indexdef from 'USING.*') from pg_indexes"
         " where schemaname = 'analytics' order by 1, 3")

dbt("docs", "generate", "--no-compile")
catalog = json.loads(Path("target/catalog.json").read_text())
print(json.dumps({part: catalog[part] for part in ("nodes", "sources", "errors")}, indent=1, sort_keys=True))
