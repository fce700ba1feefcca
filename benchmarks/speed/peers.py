"""The same jobs done with other libraries. Each is a whole process, as a command is."""

import sys
from typing import NamedTuple

from benchmarks.process_cost import cost

_READ = """
import pandas, sys, warnings
warnings.simplefilter("ignore")
table = pandas.read_excel(sys.argv[1], engine="calamine").dropna(subset="y")
X, y = pandas.get_dummies(table.iloc[:, :19]), table.y
"""
_BOOSTING = """
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits
threadpool_limits(1)  # A second thread would add CPU time by waiting.
model = HistGradientBoostingRegressor()
"""
_WRITE = "table.assign(output=model.predict(X)).to_excel(sys.argv[2], index=False)\n"
_FIT = """
from sklearn.inspection import permutation_importance
count = len(X) // 5
permutation_importance(model.fit(X[count:], y[count:]), X[:count], y[:count])
"""
_TRAIN = """
from sklearn.neural_network import MLPRegressor
X = (X - X.mean()) / X.std()
model = MLPRegressor(hidden_layer_sizes=8, activation="logistic", solver="sgd", max_iter=20).fit(X, y)
"""
_CROSS_VALIDATE = (
    "from sklearn.model_selection import cross_val_predict\ncross_val_predict(model, X, y, cv=2)"
)


class Peer(NamedTuple):
    name: str
    code: str  # It reads the file that its first argument names, and may write the second.
    suffix: str = ".xlsx"

    def cost(self, path):
        return cost(sys.executable, "-c", self.code, path, path.with_name(f"peer{self.suffix}"))


OPENPYXL = Peer(
    "openpyxl's load and save", "import sys, openpyxl; openpyxl.load_workbook(sys.argv[1]).save(sys.argv[2])"
)
CSV_TO_WORKBOOK = Peer(
    "pandas' read and write",
    "import sys, pandas; pandas.read_csv(sys.argv[1]).to_excel(sys.argv[2], index=False)",
)
CSV_TO_CSV = Peer(
    "pandas' read and write",
    "import sys, pandas; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)",
    ".csv",
)
FIT = Peer("pandas, gradient boosting", _READ + _BOOSTING + _FIT + _WRITE)
TRAIN = Peer("pandas, scikit-learn's MLP", _READ + _TRAIN + _WRITE)
CROSS_VALIDATE = Peer("pandas, gradient boosting", _READ + _BOOSTING + _CROSS_VALIDATE)
