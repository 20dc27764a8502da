# Writes the comma-separated FILES, which are relative to FOLDER, to OUTPUT as the routes
# CONSOLE_FILES.
set(type.html text/html)
set(type.css text/css)
set(type.js text/javascript)
set(type.svg image/svg+xml)

string(REPLACE "," ";" files ${FILES})
foreach(name ${files})
  file(READ ${FOLDER}/${name} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${hex})
  string(MAKE_C_IDENTIFIER ${name} array)
  get_filename_component(ending ${name} LAST_EXT)
  string(REPLACE index.html "" path /${name})
  string(APPEND arrays "static const uint8_t ${array}[] = {${bytes}};\n")
  string(APPEND routes "{\"${path}\", \"${type${ending}}; charset=utf-8\", FOR_BROWSERS, NULL, "
                       "{${array}, sizeof ${array}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"service/http/routes.h\"
${arrays}const struct route CONSOLE_FILES[] = {
${routes}{0}};
")
