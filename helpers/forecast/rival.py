"""The rival: scikit-learn's gradient boosting on its defaults, given the same columns as the model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from helpers.tables import Table

MOST_ROWS, MOST_LEVELS = 50_000, 255


def _inputs(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    columns = [rows[name] for name in [*table.predictors, table.group_column] if name]
    if table.time_column and (times := rows[table.time_column]).dtype.kind == "M":
        columns += [
            (times - pd.Timestamp(0)).dt.days,
            times.dt.day_of_week,
            times.dt.day_of_year,
            times.dt.hour,
        ]
    elif table.time_column:
        columns.append(times)
    return pd.concat(columns, axis=1, keys=[f"x{at}" for at in range(len(columns))])


def boosting(table: Table, train: pd.DataFrame, test: pd.DataFrame, shares: Sequence[float]) -> np.ndarray:
    """Each test row's quantiles or, for a yes or no, one column with its chance."""
    train = train.sample(MOST_ROWS, random_state=0) if len(train) > MOST_ROWS else train
    X, X_test, y = _inputs(table, train), _inputs(table, test), train[table.target]
    if many := [name for name in X.select_dtypes("category") if len(X[name].cat.categories) > MOST_LEVELS]:
        encoder = TargetEncoder(target_type="continuous", cv=KFold(5, shuffle=True, random_state=0))
        coder = make_column_transformer((encoder, many), remainder="passthrough").set_output(
            transform="pandas"
        )
        X, X_test = coder.fit_transform(X, y), coder.transform(X_test)
    if table.target_kind == "yes/no":
        return HistGradientBoostingClassifier(random_state=0).fit(X, y).predict_proba(X_test)[:, 1:]
    models = [
        HistGradientBoostingRegressor(loss="quantile", quantile=share, random_state=0) for share in shares
    ]
    return np.column_stack([model.fit(X, y).predict(X_test) for model in models])
