// Runs when a browser that has the cookie opens a sign-in link. The ticket is spent only if its token is gone.
import { request } from './data/http.ts';

request('/sessions?limit=1').then(
  () => location.replace(location.pathname + location.hash),
  () => document.querySelector('form')?.submit(),
);
