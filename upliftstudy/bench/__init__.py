"""The benchmark: data sets, estimators, protocol, result store and executors."""
