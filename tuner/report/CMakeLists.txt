foreach(part report.css landscape.js report.js report.html plain.html)
  set(file ${CMAKE_CURRENT_SOURCE_DIR}/page/${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} ${part})
endforeach()
string(CONFIGURE "${report.html}" page @ONLY)
string(CONFIGURE "${plain.html}" plain @ONLY)
file(CONFIGURE OUTPUT page_text.inc @ONLY
  CONTENT "constexpr std::string_view page_text = R\"page(@page@)page\";
constexpr std::string_view plain_page_text = R\"page(@plain@)page\";\n")

lwstune_part(lwstune_report tuner/report USES lwstune_store)
target_include_directories(lwstune_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
