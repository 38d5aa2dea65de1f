apiVersion: v2
name: troupe
description: Believable characters in a shared world, with its story kept in your PostgreSQL
type: application
version: 0.2.0
appVersion: 0.2.0
# For unhealthyPodEvictionPolicy and matchLabelKeys.
kubeVersion: ">=1.27.0-0"
