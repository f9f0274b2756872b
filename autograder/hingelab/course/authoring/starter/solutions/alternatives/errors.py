"""Right answers in other styles, named <exercise>__<style>. The build proves that they pass."""


def mean_squared_error__dot_product(predictions, targets):
    shortfall = targets - predictions
    return shortfall @ shortfall / targets.size, shortfall * (-2 / targets.size)
