name: covarium
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
