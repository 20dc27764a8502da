# `cmake --install`, and the Debian package that `cpack` makes of the same files.
include(GNUInstallDirs)

install(TARGETS quipud quipu)
install(PROGRAMS ${PROJECT_SOURCE_DIR}/scripts/demo DESTINATION ${CMAKE_INSTALL_DATADIR}/quipu)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/proto/quipu DESTINATION ${CMAKE_INSTALL_DATADIR}/quipu/proto)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
# RocksDB is built into quipud, so its licence goes along. Slim images would drop it from the docs.
install(FILES /usr/share/doc/librocksdb-dev/copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/quipu
        RENAME copyright.rocksdb OPTIONAL)
install(FILES quipu.service DESTINATION lib/systemd/system)
install(FILES quipu.sysusers DESTINATION lib/sysusers.d RENAME quipu.conf)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Quipu project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "event store that serves gRPC and can forget a person")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Services append events to it, read them and subscribe to them.
This package has the server, quipud, and its command line, quipu.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(script postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/${script})
endforeach()
include(CPack)
