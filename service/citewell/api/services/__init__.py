"""The handlers of the RPCs: read the request, call one use case, write the reply."""
