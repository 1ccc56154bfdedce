"""Runs in the database that Django's test runner creates, flushes and drops."""

from django.core.management import call_command
from django.test import TransactionTestCase

from shop.models import Order, Refund


class KeyTests(TransactionTestCase):
    reset_sequences = True

    def test_new_rows_follow_a_fixture(self):
        call_command("loaddata", "shop/orders.json", verbosity=0)
        order = Order.objects.create(customer="ann")
        refund = Refund.objects.create(order=order)

        self.assertEqual(list(Order.objects.order_by("id")), [Order(id=1), order])
        self.assertGreater(order.id, 2**53)
        self.assertGreater(refund.id, order.id)
        self.assertEqual(Refund.objects.get().order_id, order.id)
