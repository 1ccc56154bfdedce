"""Inserts orders and items with Django, and prints their IDs."""

import django
from django.apps import apps

django.setup()
Order, Item = apps.get_model("shop.Order"), apps.get_model("shop.Item")

items = [Item.objects.create(order=Order.objects.create(customer="ann"))]

orders = Order.objects.bulk_create(Order(customer=f"customer{n}") for n in range(100))
items += Item.objects.bulk_create(Item(order=order) for order in orders)

for item in items:
    print(item.order.customer, item.order.id, item.id)
