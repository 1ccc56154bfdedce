"""The models. They say nothing of Snowflake IDs."""

from django.db import models


class Order(models.Model):
    customer = models.TextField()


class Item(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)


class Refund(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
