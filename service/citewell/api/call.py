"""One call, as a handler sees it, whichever transport brought it."""

from dataclasses import dataclass, field

from citewell.app.installation import Installation

OWN_PACKAGE = "citewell.v1"
PACKAGES = (
    OWN_PACKAGE,
    *(f"google.cloud.discoveryengine.{version}" for version in ("v1", "v1beta", "v1alpha")),
)


@dataclass(frozen=True)
class Call:
    installation: Installation
    package: str = OWN_PACKAGE  # The one of PACKAGES that the caller used.
    warnings: list[str] = field(default_factory=list)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
