"""Keeps a view of Polars frames up to date. After `pip install . polars`: python examples/frames.py"""

import hf
import polars

flow = hf.compile("""
    #[deletions] table trades(symbol: String, price: f64, size: i64);
    view prices = from trades select vwap = sum(price * size) / sum(size) by symbol;
""")
trades = polars.DataFrame({"symbol": ["ACME", "ACME", "BOLT"], "price": [10.0, 14.0, 5.0], "size": [100, 300, 10]})

flow.insert("trades", trades)
flow.tick()
print(polars.DataFrame(flow.view("prices")).rows())

flow.delete("trades", trades.head(1))
flow.tick()
print(polars.DataFrame(flow.view("prices")).rows())

volumes = hf.query("from trades select size = sum(size) by symbol sort by size desc", trades=trades)
print(polars.DataFrame(volumes).rows())
