"""Writes this folder's files with pyarrow and Polars. All forms hold the rows of TestForms."""
import datetime as dt
from decimal import Decimal

import polars
import pyarrow as pa
import pyarrow.parquet as pq

N = 150


def column(type, value):
    return pa.array([None if i % 7 == 3 else value(i) for i in range(N)], type)


table = pa.table({
    "id": pa.array(range(N), pa.int32()),
    "big": column(pa.int64(), lambda i: (i - 75) * 10**17),
    "flag": column(pa.bool_(), lambda i: i % 3 == 0),
    "ratio": column(pa.float64(), lambda i: i / 4),
    "word": column(pa.string(), lambda i: "é" * (i % 4) + str(i % 20)),
    "price": column(pa.decimal128(12, 2), lambda i: Decimal(i * 37 - 999) / 100),
    "at": column(pa.timestamp("us"), lambda i: dt.datetime(1969, 12, 30) + dt.timedelta(hours=i, microseconds=i)),
    "list": column(pa.list_(pa.int32()), lambda i: [None if k == 2 else k for k in range(1, i % 5 + 1)]),
    "doc": column(pa.struct([("n", pa.int32()), ("tags", pa.map_(pa.string(), pa.list_(pa.int32())))]),
                  lambda i: {"n": i % 2 or None, "tags": [("a", [i % 3]), ("b", [])] if i % 3 else []}),
})
small = dict(data_page_size=200, write_batch_size=45, store_schema=False, write_statistics=False)
for name, options in {
    "snappy_fallback": dict(dictionary_pagesize_limit=100, write_page_checksum=True),
    "plain": dict(compression="none", use_dictionary=False, row_group_size=100),
    "gzip_v2": dict(compression="gzip", data_page_version="2.0"),
    "brotli_int96": dict(compression="brotli", use_deprecated_int96_timestamps=True, store_decimal_as_integer=True),
    "lz4_split": dict(compression="lz4", use_dictionary=False, use_byte_stream_split=["id", "big", "ratio", "price"]),
    "delta_v2": dict(compression="none", data_page_version="2.0", use_dictionary=False, column_encoding={
        "id": "DELTA_BINARY_PACKED", "big": "DELTA_BINARY_PACKED", "flag": "RLE", "word": "DELTA_BYTE_ARRAY",
        "price": "DELTA_BYTE_ARRAY", "doc.tags.key_value.key": "DELTA_LENGTH_BYTE_ARRAY"}),
}.items():
    pq.write_table(table, f"form_{name}.parquet", **small, **options)
pq.write_table(table, "form_zstd.parquet", compression="zstd", **small)

pq.write_table(pa.table({
    "u8": pa.array([255, 0], pa.uint8()),
    "u32": pa.array([2**32 - 1, 0], pa.uint32()),
    "u64": pa.array([2**64 - 1, 0], pa.uint64()),
    "half": pa.array([-1.5, 2**-24], pa.float16()),
    "wide": pa.array([Decimal("-" + "9" * 50 + ".5"), Decimal("0.5")], pa.decimal256(60, 1)),
    "ms": pa.array([86399999, 0], pa.time32("ms")),
    "ns": pa.array([1500, -1], pa.timestamp("ns", "UTC")),
    "span": pa.array([90061, -1], pa.duration("s")),
    "spans": pa.array([[1], None], pa.list_(pa.duration("ms"))),
    "fixed": pa.array([b"\x00\xff", None], pa.binary(2)),
    "nothing": pa.nulls(2),
    "ragged": pa.array([[[1], [2, 3]], [[1, 2], [3, 4]]]),
    "broken": pa.array([b"a\x00", b"\xff"]).view(pa.string()),
}), "edges.parquet")
polars.from_arrow(table.drop_columns("doc")).write_parquet("polars.parquet")
