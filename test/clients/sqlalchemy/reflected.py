"""Inserts through a reflected table, and prints the key that SQLAlchemy reports."""

from sqlalchemy import MetaData, Table, create_engine

with create_engine("postgresql://").begin() as connection:
    orders = Table("orders", MetaData(), schema="public", autoload_with=connection)
    result = connection.execute(orders.insert().values(customer="reflected"))
    print(result.inserted_primary_key.id, end="")
