// Inserts orders and items with node-postgres, and prints their IDs.
const { Client } = require("pg");

async function insertOne(client) {
  const { rows: [order] } = await client.query(
    "INSERT INTO orders (customer) VALUES ($1) RETURNING id", ["ann"]);
  // order.id is a string.  Number(order.id) would round it; BigInt(order.id) is exact.
  const { rows: [item] } = await client.query(
    "INSERT INTO items (order_id) VALUES ($1) RETURNING id", [order.id]);
  console.log(`ann ${order.id} ${BigInt(item.id)}`);
}

async function insertMany(client, customers) {
  const { rows: orders } = await client.query(
    "INSERT INTO orders (customer) SELECT unnest($1::text[]) RETURNING id, customer", [customers]);
  const { rows: items } = await client.query(
    "INSERT INTO items (order_id) SELECT unnest($1::bigint[]) RETURNING id",
    [orders.map((order) => order.id)]);
  orders.forEach((order, n) => console.log(`${order.customer} ${order.id} ${items[n].id}`));
}

async function main() {
  const client = new Client();
  await client.connect();
  await insertOne(client);
  await insertMany(client, Array.from({ length: 100 }, (_, n) => `customer${n}`));
  await client.end();
}

main();
