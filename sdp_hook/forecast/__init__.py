"""Features, model choice, reading plan, reasons and backtest."""
