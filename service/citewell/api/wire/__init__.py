"""Converts between protobuf messages and the plain types of the rest of the service."""
