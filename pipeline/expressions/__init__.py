"""JavaScript expressions over a table's cells."""

from pipeline.expressions.evaluator import Evaluator
from pipeline.expressions.placeholders import columns_named, is_expression, texts_tested
from pipeline.expressions.sandbox import check_syntax
