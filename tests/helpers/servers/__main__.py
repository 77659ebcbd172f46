"""Runs a command beside one PostgreSQL and one OpenSearch server, which all its tests then share.

python -m tests.helpers.servers python -m pytest
"""

import os
import subprocess
import sys

from tests.helpers.servers.opensearch import opensearch_nodes
from tests.helpers.servers.postgresql import postgresql_server

with postgresql_server() as database, opensearch_nodes(heap="1g") as (node,):
    urls = {"TEST_POSTGRESQL_URL": database.url, "TEST_OPENSEARCH_URL": node.url}
    status = subprocess.call(sys.argv[1:], env=os.environ | urls)
sys.exit(status)
