-- The one place that states the release. configure.ac reads it from here.
return "2.0.0"
