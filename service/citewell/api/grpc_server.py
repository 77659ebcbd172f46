"""The gRPC transport, with health and reflection."""

from concurrent.futures import ThreadPoolExecutor

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from citewell.api.descriptors import aliased_pool
from citewell.api.gate import MAX_REQUEST_BYTES
from citewell.api.grpc_calls import Dispatcher, run_in
from citewell.api.rpcs import RPCS
from citewell.app.installation import Installation
from citewell.traffic.admission import Admission
from citewell_indexer.errors import FailedPreconditionError
from citewell_indexer.settings import Settings

_THREADS = 32  # For reflection, and as many for health. Other calls have their own.


class GrpcServer:
    def __init__(
        self, installation: Installation, admission: Admission, address: str, http_url: str, *, shared: bool
    ) -> None:
        options = [
            ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
            ("grpc.so_reuseport", int(shared)),  # By default, a second server would take half the calls.
        ]
        self._server = grpc.server(ThreadPoolExecutor(_THREADS, "grpc"), options=options)
        self._server.add_generic_rpc_handlers([Dispatcher(installation, admission, http_url)])
        services = dict.fromkeys(service for rpc in RPCS for service in rpc.services)

        self._health = health.HealthServicer()
        checks = ThreadPoolExecutor(_THREADS, "health")
        vars(self._health)["Check"] = run_in(checks, self._health.Check)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        for service in services:
            self._health.set(service, health_pb2.HealthCheckResponse.SERVING)

        listed = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(listed, self._server, pool=aliased_pool())
        try:
            self.port = self._listen(address, installation.settings)
        except RuntimeError as error:
            raise FailedPreconditionError(
                f"Cannot listen on {address}. Choose another --grpc-port."
            ) from error

    def _listen(self, address: str, settings: Settings) -> int:
        if not (settings.tls_key and settings.tls_cert):
            return self._server.add_insecure_port(address)
        pair = settings.tls_key.read_bytes(), settings.tls_cert.read_bytes()
        return self._server.add_secure_port(address, grpc.ssl_server_credentials([pair]))

    def start(self) -> None:
        self._server.start()

    def stop(self, grace: float) -> None:
        """Refuse new calls, and give those under way `grace` seconds to finish."""
        self._health.enter_graceful_shutdown()
        self._server.stop(grace).wait()
