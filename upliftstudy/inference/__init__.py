"""From one value per unit to an interval. Arrays only."""
