version: v2
modules:
  - path: .
    # Declarations of standard services, which keep their own names.
    excludes: [google, grpc]
lint:
  use: [STANDARD, COMMENTS]
  # The services are called EventStore and Admin, not EventStoreService and AdminService.
  except: [SERVICE_SUFFIX]
