version: v2
deps:
  - buf.build/googleapis/googleapis
lint:
  use:
    - STANDARD
    - COMMENT_ENUM
    - COMMENT_ENUM_VALUE
    - COMMENT_FIELD
    - COMMENT_MESSAGE
    - COMMENT_RPC
    - COMMENT_SERVICE
  except:
    # Vertex AI Search's clients fix the names of enum values and the types that RPCs take and return.
    - ENUM_VALUE_PREFIX
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
    # The folder is the Python package of the generated code, and `citewell` is the service's.
    - PACKAGE_DIRECTORY_MATCH
