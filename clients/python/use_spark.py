"""Reads Barge's tables in Spark, from Parquet and over JDBC, and writes them back both ways."""
import os
import sys

from pyspark.sql import SparkSession

folder, driver = sys.argv[1:]
spark = SparkSession.builder.master("local[2]").config(map={
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.driver.extraClassPath": driver,
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.warehouse.dir": f"{folder}/warehouse",
}).getOrCreate()
url = "jdbc:postgresql://{PGHOST}:{PGPORT}/{PGDATABASE}?reWriteBatchedInserts=true".format(**os.environ)
login = {"user": os.environ["PGUSER"], "password": os.environ["PGPASSWORD"], "driver": "org.postgresql.Driver", "fetchsize": "10000"}


def require(got, want):
    assert got == want, f"got {got}, want {want}"


exported = spark.read.parquet(f"{folder}/orders.parquet")
require(exported.schema.simpleString(),
        "struct<id:int,kind:smallint,big:bigint,paid:boolean,weight:float,ratio:double,price:decimal(12,2),rate:decimal(38,3),"
        "note:string,raw:binary,day:date,at:timestamp,list:array<int>>")
# Spark skips row groups by their statistics.
require(exported.where("id > 139990 AND note >= 'é95' AND rate > 139").count(), 5)

others = spark.read.parquet(f"{folder}/others.parquet")
require(list(others.select([others[name].cast("string") for name in others.columns]).first()),
        ["01:02:03.5", "1 mon -00:00:00.000001", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", '{"a": 1}', "2026-01-02 03:04:05",
         "[[1, 2], [3, 4]]", "{1, a}", "NaN"])

table = spark.read.jdbc(url, "orders", column="id", lowerBound=1, upperBound=140000, numPartitions=4, properties=login)
require(table.rdd.getNumPartitions(), 4)
require(table.where("paid AND day = DATE '1999-12-01' AND note IS NULL").count(), 140)
require(table.exceptAll(exported).count(), 0)
table.write.jdbc(url, "from_jdbc", mode="append", properties=login)
table.limit(1).write.jdbc(url, "made_by_spark", properties=login)
table.write.jdbc(url, "made_by_spark", mode="overwrite", properties=login)

nested = spark.sql("""SELECT map(1, array('a'), 2, array()) AS pairs, array(named_struct('x', 1), named_struct('x', 2)) AS points,
    array(array(1, 2), array(3, 4)) AS grid, timestamp_ntz '2026-01-02 03:04:05' AS local""")
for form, legacy, version in [("default", False, "v1"), ("legacy", True, "v1"), ("v2", False, "v2")]:
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", legacy)
    exported.repartition(3).write.option("parquet.writer.version", version).parquet(f"{folder}/{form}")
    nested.write.option("parquet.writer.version", version).parquet(f"{folder}/nested_{form}")
spark.stop()
