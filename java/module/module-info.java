/** Without a descriptor, the class that JMH looks for outside any package would keep the jar off the module path. */
module hotseam.api {
  exports hotseam.api;
}
