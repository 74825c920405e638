def total(prices):
    """Return the price of a cart, with 10% off from 100 up."""
    amount = sum(prices)
    if amount >= 100:
        return amount * 90 // 100
    return amount
