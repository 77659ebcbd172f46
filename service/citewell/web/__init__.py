"""Web search. Only what a back end returns is used: no result page is ever fetched."""
