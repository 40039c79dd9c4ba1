# CPack runs this on the files that it is about to pack. It moves those that Debian looks for elsewhere.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(prefix "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
set(data "${prefix}/${CPACK_ASSAY_DATADIR}")
file(RENAME "${data}/zsh/site-functions" "${data}/zsh/vendor-completions")
file(RENAME "${prefix}/${CPACK_ASSAY_DOCDIR}" "${data}/doc/${CPACK_PACKAGE_NAME}")
file(RENAME "${data}/doc/${CPACK_PACKAGE_NAME}/LICENSE" "${data}/doc/${CPACK_PACKAGE_NAME}/copyright")
