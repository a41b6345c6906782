"""The types of a run's results, from the steps that make them to the report that draws them.

They are typed dictionaries, so the same objects are a step's summary, the content of results.json, and
what `Run.execute` returns.
"""
