"""Uses SQLAlchemy's ORM, then reflects the schema, and prints what it sees."""

import enum
import uuid
from datetime import datetime
from decimal import Decimal

import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.dialects import postgresql as pg
from sqlalchemy.engine import ObjectKind, ObjectScope
from sqlalchemy.orm import Mapped, mapped_column
from sqlalchemy.schema import CreateIndex, CreateTable


class Base(orm.DeclarativeBase):
    pass


class Genre(enum.Enum):
    novel = 1
    verse = 2


class Author(Base):
    __tablename__ = "author"
    __table_args__ = {"comment": "Who writes"}
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(sa.String(40), unique=True, comment="In full")
    key: Mapped[uuid.UUID] = mapped_column(server_default=sa.func.gen_random_uuid())
    profile: Mapped[dict | None] = mapped_column(pg.JSONB)
    books: Mapped[list["Book"]] = orm.relationship(back_populates="author", cascade="all, delete-orphan", order_by="Book.id")


class Book(Base):
    __tablename__ = "book"
    __table_args__ = (
        sa.CheckConstraint("price > 0 and title <> ''", name="sensible"),
        sa.UniqueConstraint("author_id", "title", postgresql_nulls_not_distinct=True),
        sa.Index("book_title", sa.text("lower(title)"), sa.text("price desc nulls last"), postgresql_where=sa.text("genre = 'novel'")),
        sa.Index("book_added", "added", postgresql_include=["price"], postgresql_with={"fillfactor": 70}),
        sa.Index("book_prefix", "title", postgresql_ops={"title": "varchar_pattern_ops"}),
    )
    id: Mapped[int] = mapped_column(sa.BigInteger, sa.Identity(start=100, increment=10), primary_key=True)
    author_id: Mapped[int] = mapped_column(sa.ForeignKey("author.id", ondelete="CASCADE", deferrable=True, initially="DEFERRED"))
    title: Mapped[str]
    genre: Mapped[Genre] = mapped_column(server_default="novel")
    price: Mapped[Decimal] = mapped_column(sa.Numeric(8, 2))
    gross: Mapped[Decimal] = mapped_column(sa.Computed("price * 1.2", persisted=True))
    tags: Mapped[list[str]] = mapped_column(pg.ARRAY(sa.Text), server_default="{}")
    added: Mapped[datetime] = mapped_column(sa.DateTime(timezone=True), server_default=sa.func.now())
    version: Mapped[int] = mapped_column()
    author: Mapped[Author] = orm.relationship(back_populates="books")
    __mapper_args__ = {"version_id_col": version}


def use_orm(session):
    session.add_all(
        Author(name=f"Author {a}", profile={"born": 1900 + a, "prizes": ["x"] * a},
               books=[Book(title=f"Book {b}", price=a + b + 1, genre=Genre(1 + b % 2), tags=[f"t{b}", "all"]) for b in range(a)])
        for a in range(5))
    session.commit()
    for load in orm.selectinload, orm.joinedload, orm.subqueryload:
        query = sa.select(Author).options(load(Author.books)).where(Author.profile["born"].as_integer() > 1901).order_by(Author.id).limit(2)
        print([(a.name, [(b.id, b.genre, b.gross, b.tags) for b in a.books]) for a in session.scalars(query).unique()])
    place = sa.func.rank().over(partition_by=Book.author_id, order_by=Book.price.desc()).label("place")
    ranked = sa.select(Book.author_id, Book.title, place).where(Book.tags.contains(["all"])).cte()
    print(session.execute(sa.select(Author.name, ranked.c.title).join(ranked).where(ranked.c.place == 1).order_by(Author.name)).all())
    upsert = pg.insert(Author).values([{"name": "Author 1", "profile": {}}, {"name": "New", "profile": None}])
    upsert = upsert.on_conflict_do_update(index_elements=[Author.name], set_={"profile": upsert.excluded.profile})
    print(session.execute(upsert.returning(Author.id, Author.profile)).all())
    book = session.scalars(sa.select(Book).order_by(Book.id).limit(1).with_for_update(skip_locked=True)).one()
    book.price *= 2
    session.delete(session.get(Author, 5))
    try:
        with session.begin_nested():
            session.add(Author(name="New"))
    except sa.exc.IntegrityError as e:
        print(e.orig)
    session.commit()
    print(book.version, book.gross, list(session.scalars(sa.select(Book.id).order_by(Book.id).execution_options(yield_per=2))))


def reflect(conn):
    conn.exec_driver_sql("""
        create schema "Back Office";
        create domain "Back Office".code as varchar(6) collate "C" not null default 'none' check (value ~ '^[a-z]+$');
        create sequence ticket start 5;
        create table "Back Office".stock (
            book_id bigint references book on update set null, shelf smallint default nextval('ticket'), code "Back Office".code,
            label char(3) collate "POSIX", seen timestamp(3), lasts interval day to second(2), opens timetz, address inet, photo bytea,
            weight real, grid int[][], genres genre[], note json, primary key (shelf, code)) with (fillfactor = 80);
        alter table "Back Office".stock add constraint light check (weight < 10) not valid;
        comment on constraint light on "Back Office".stock is 'For the shelf';
        create view cheap as select id, title from book where price < 5;
        create materialized view totals as select genre, sum(price) as total from book group by genre;
        create unique index on totals (genre);
        create temp table scratch (n int primary key)""")
    inspector = sa.inspect(conn)
    print(inspector.default_schema_name, inspector.get_schema_names(), inspector.get_temp_table_names())
    print(inspector.has_table("cheap"), inspector.has_table("missing"), inspector.has_index("book", "book_added"), inspector.has_type("genre"))
    for view in "cheap", "totals":
        print(inspector.get_view_definition(view))
    for schema in None, "Back Office":
        for names in "table_names", "view_names", "materialized_view_names", "sequence_names", "enums", "domains":
            print(schema, names, sorted(getattr(inspector, "get_" + names)(schema), key=str))
        for part in "columns", "pk_constraint", "foreign_keys", "indexes", "unique_constraints", "check_constraints", "table_comment":
            found = getattr(inspector, "get_multi_" + part)(schema, kind=ObjectKind.ANY, scope=ObjectScope.ANY)
            for (_, table), items in sorted(found.items()):
                for item in items if isinstance(items, list) else [items]:
                    print(table, part, item)
    metadata = sa.MetaData()
    metadata.reflect(conn, schema="Back Office")
    for table in metadata.sorted_tables:
        print(CreateTable(table).compile(conn), *sorted(str(CreateIndex(i).compile(conn)) for i in table.indexes), sep="\n")
    conn.rollback()


engine = sa.create_engine("postgresql+psycopg://", pool_pre_ping=True)
# The second call finds everything in place.
Base.metadata.create_all(engine)
Base.metadata.create_all(engine)
with orm.Session(engine) as s:
    use_orm(s)
with engine.connect() as c:
    reflect(c)
Base.metadata.drop_all(engine)
print(sa.inspect(engine).get_table_names(), sa.inspect(engine).get_enums())
