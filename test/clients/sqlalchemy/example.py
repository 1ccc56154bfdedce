"""Inserts orders and items with SQLAlchemy's ORM, and prints their IDs."""

from sqlalchemy import BigInteger, Column, ForeignKey, Text, create_engine, text
from sqlalchemy.orm import Session, declarative_base, relationship

Base = declarative_base()


class Order(Base):
    __tablename__ = "orders"
    id = Column(BigInteger, primary_key=True, server_default=text("snowflake_id()"))
    customer = Column(Text, nullable=False)


class Item(Base):
    __tablename__ = "items"
    id = Column(BigInteger, primary_key=True, server_default=text("snowflake_id()"))
    order_id = Column(BigInteger, ForeignKey("orders.id"), nullable=False)
    order = relationship(Order)


def insert(session, customers):
    items = [Item(order=Order(customer=customer)) for customer in customers]
    session.add_all(items)
    session.flush()
    for item in items:
        print(item.order.customer, item.order.id, item.id)


engine = create_engine("postgresql://")
Base.metadata.create_all(engine)
with Session(engine) as session, session.begin():
    insert(session, ["ann"])
    insert(session, [f"customer{n}" for n in range(100)])
