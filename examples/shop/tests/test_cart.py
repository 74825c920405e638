import unittest

from cart import total


class CartTest(unittest.TestCase):
    def test_small_cart(self):
        self.assertEqual(total([20, 30]), 50)

    def test_discount(self):
        self.assertEqual(total([60, 40]), 90)
