// Uses node-postgres, and prints what it sees.
const { once } = require('node:events')
const { Readable } = require('node:stream')
const { text } = require('node:stream/consumers')
const { pipeline } = require('node:stream/promises')
const { Pool } = require('pg')
const Cursor = require('pg-cursor')
const copy = require('pg-copy-streams')

const pool = new Pool({ max: 4, application_name: 'shop', statement_timeout: 60000, options: '-c timezone=UTC' })
const show = (...values) => console.log(JSON.stringify(values))
const showError = (e) => show(e.severity, e.code, e.message, e.detail, e.hint, e.position, e.where, e.schema, e.table, e.column, e.constraint)
const fail = (query) => query.then(() => Promise.reject(new Error('nothing failed')), showError)

async function types(client) {
  const results = await client.query(`
    create table item (id bigserial primary key, name varchar(20) not null unique, price numeric(8, 2) check (price > 0), sold bool,
                       seen timestamptz, born date, lasts interval, tags text[], sizes int[], extra jsonb, photo bytea, key uuid);
    select current_setting('application_name') as name, current_setting('statement_timeout') as timeout`)
  show(results.map((r) => [r.command, r.rows]))
  await client.query('insert into item values (default, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)', [
    "naïve '\\", 12.5, true, new Date(1e12), '2024-02-29', '1 year 2 days 00:00:03.5', ['a b', null, '"'], [[1, 2], [3, 4]],
    { b: [1, null], a: 'é' }, Buffer.from([0, 255]), 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
  ])
  const { fields, rows } = await client.query('select *, price * 2 as twice from item')
  show(fields.map((f) => [f.name, f.tableID !== 0, f.columnID, f.dataTypeID, f.dataTypeSize, f.dataTypeModifier]), rows)
  show((await client.query({ text: 'select $1::int + 1, $2::text', values: [1, null], rowMode: 'array' })).rows)
}

async function concurrency() {
  const add = (i) => pool.query({ name: 'add', text: 'insert into item (name, price) values ($1, $2)', values: [`n${i}`, i + 1] })
  show((await Promise.all(Array.from({ length: 40 }, (_, i) => add(i)))).map((r) => r.rowCount))
  show((await pool.query('select name, price from item where name = any($1) order by price limit $2', [['n3', 'n5', 'n7'], 2])).rows)
}

async function errors(client) {
  await fail(client.query('insert into item (name) values ($1)', ['n1']))
  await fail(client.query('insert into item (id, name, price) values (0, $1, $2)', ['free', 0]))
  await fail(client.query('insert into item (id) values (0)'))
  await fail(client.query('select $1::int', ['one']))
  await fail(client.query('select $1::int, $2::int', [1]))
  await fail(client.query('select nam from item'))
  await client.query('begin')
  await client.query('delete from item')
  await fail(client.query('selec 1'))
  await fail(client.query('select 1'))
  show((await client.query('commit')).command, (await client.query('select count(*) from item')).rows)
}

async function cursors(client) {
  const whole = client.query(new Cursor('select name from item where price > $1 order by price', [30]))
  for (let rows; (rows = await whole.read(4)).length > 0; ) show(rows)
  const abandoned = client.query(new Cursor('select generate_series(1, 100000) as i'))
  show(await abandoned.read(2))
  await abandoned.close()
  const writing = client.query(new Cursor("update item set sold = false where name like 'n1%' returning sold"))
  show(await writing.read(1))
  await writing.close()
  show((await client.query('select count(*) from item where not sold')).rows)
}

async function streams(client) {
  const load = client.query(copy.from('copy item (name, price) from stdin (format csv)'))
  await pipeline(Readable.from(['c1,1\n"c', ',2",2\n', 'c3,\n']), load)
  show(load.rowCount)
  await fail(pipeline(Readable.from(['c4,1\nc5,x\n']), client.query(copy.from('copy item (name, price) from stdin (format csv)'))))
  show(await text(client.query(copy.to("copy (select name, price from item where name like 'c%' order by 1) to stdout"))))
}

async function messages(client) {
  client.on('notice', (n) => show(n.severity, n.code, n.message))
  await client.query('create table if not exists item (); listen jobs')
  const [[n]] = await Promise.all([once(client, 'notification'), pool.query("notify jobs, 'first'")])
  show(n.channel, n.payload)
}

async function main() {
  const client = await pool.connect()
  for (const part of [types, concurrency, errors, cursors, streams, messages]) {
    console.log('==', part.name)
    await part(client)
  }
  client.release()
  await pool.end()
}

main()
