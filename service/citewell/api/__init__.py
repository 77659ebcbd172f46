"""The wire: the only code that knows protobuf, gRPC and HTTP."""
